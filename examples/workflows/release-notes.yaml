description: Turns a list of changes into release notes, and has them translated once a person approves.
inputs:
  changes:
    type: text
    description: The commit subjects since the last release.
  tone:
    choices: [plain, cheerful]
    default: plain
  languages:
    type: list
    default: []
    description: Translate the notes into each of these.

subtasks:
  - id: notes
    repeat:
      max: 3
      until: subtasks.critique.output.matches("(?i)^\\W*ready")
      on_exhausted: continue
    output: draft
    subtasks:
      - id: draft
        agent: analysis
        instructions: |
          Write {{ inputs.tone }} release notes for these changes. If there is a critique of an earlier draft, meet it.

          {{ inputs.changes }}
      - id: critique
        agent: analysis
        depends_on: [draft]
        instructions: |
          Answer READY if the notes cover each of these changes and invent none. Otherwise say what to mend.

          {{ inputs.changes }}

  - id: sign-off
    when: size(inputs.languages) > 0
    approval: |
      Translate these notes?

      {{ subtasks.notes.output }}

  - id: translations
    when: subtasks.sign-off.status == "completed"
    for_each: inputs.languages
    workflow: translate
    inputs:
      text: '{{ subtasks.notes.output }}'
      language: '{{ item }}'
