profiles:
  inspection:
    tools:
      folder: tools
    roles:  # Code reads the database's tables, so these need no calls.
      extractor: {model: none}
      verifier: {model: none}
      aligner: {model: none}
    approval:
      timeout_seconds: 28800  # For each of the two writes, so that both end before the next day's run.
    research:
      hints: false
      tools: [database, documents, notify]
      instructions: >-
        Plan three steps, each after the one before it. The inspector finds what is asked for in the database,
        the writer saves that as a document, and the messenger tells the team.
      agents:
        inspector:
          description: Reads the SQLite database.
          prompt: List the tables before you query them. Give each column of a result a name that says what it counts.
          tools: [database]
        writer:
          description: Saves findings as one document.
          prompt: Save one short Markdown document, named by today's date. Use only the figures that you were given.
          tools: [documents]
        messenger:
          description: Sends the team one notification.
          prompt: Send one message with the main finding and the document's name. If none was saved, send nothing.
          tools: [notify]
