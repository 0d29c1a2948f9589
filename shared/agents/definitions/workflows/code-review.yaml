description: Reviews code from several angles at once, then checks each finding against the code. It changes no file.
goal: 'Review {{ inputs.target }}.'
inputs:
  target:
    default: the whole project
    description: The files, folder or change to review.
  aspects:
    default: [correctness, security, tests, maintainability]
    description: What to look at. Each gets a reviewer of its own.
  context:
    type: text
    default: none given
    description: What the code is meant to do, or a diff.

subtasks:
  - id: inspect
    for_each: inputs.aspects
    max_items: 12
    agent: analysis
    cache: true
    instructions: |
      Review {{ inputs.target }} for one thing only: {{ item }}.

      Read the code before you judge it. For each fault give the file and line, what goes wrong and when, and the
      change that would mend it. Matters of taste are no fault, and to find none is a fine result. Begin your answer
      with the heading "{{ item }}".

      Context: {{ inputs.context }}

  - id: report
    agent: analysis
    depends_on: [inspect]
    instructions: |
      Others have reviewed {{ inputs.target }}. Check each of their findings against the code. Drop those that it does
      not bear out, and merge those that say the same.

      Write the review in Markdown. Begin with the verdict, "approve" or "request changes", and one sentence of why.
      List the findings with the gravest first, each with its file and line, its effect and its remedy. End with
      whatever was not examined.
