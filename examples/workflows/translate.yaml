description: Translates one text.
subtasks:
  - id: translate
    agent: analysis
    cache: true
    instructions: |
      Translate this into {{ inputs.language }}, and answer with the translation alone:

      {{ inputs.text }}
