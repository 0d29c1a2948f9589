description: Finds a bug's cause, reproduces it in a failing test, fixes it and reviews the fix.
goal: 'Fix this bug: {{ inputs.bug }}'
parameters: { change: fix }
inputs:
  bug:
    type: text
    description: What goes wrong, how to see it, and what should happen instead.
  reproduce:
    default: true
    description: Write a failing test first. Turn this off if one of the project's tests already shows the bug.

# The gate follows: it needs a test that went from failing to passing, and the reviewer's approval.
subtasks:
  - id: diagnose
    agent: analysis
    instructions: |
      Find the cause of this bug in the project's files:

      {{ inputs.bug }}

      Give the file and function at fault, why they go wrong, and the smallest input that shows it, with the result
      that it should give. Name any other place that has the same mistake. If you cannot find the cause, say so, and
      say what you ruled out.

  - id: reproduce
    agent: tester
    when: inputs.reproduce
    instructions: |
      Write one small test that fails because of this bug, and will pass once it is fixed:

      {{ inputs.bug }}

      Assert the right behaviour, and never the present one. This is what was found about the cause:

      {{ subtasks.diagnose.output }}

  - id: fix
    agent: code
    depends_on: [diagnose, reproduce]
    instructions: |
      Fix this bug:

      {{ inputs.bug }}

      Check the diagnosis against the code before you trust it. Mend the cause rather than the symptom, with the
      smallest change that does so, and leave all else as it is.
