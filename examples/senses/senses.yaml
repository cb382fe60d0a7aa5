command: python
args: [senses.py]
env:
  OPENAI_API_KEY: ${OPENAI_API_KEY}
  MEDIA: ../media
  VISION_MODEL: NAME
  AUDIO_MODEL: NAME
  REASONING_MODEL: NAME
permission: read
timeout_seconds: 120
