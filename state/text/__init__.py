"""Reading text, once each: folding, tokens, sentences, quantities and times."""
