"""Text processing: normalisation, tokens, sentences, quantities and times."""
