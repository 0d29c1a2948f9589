description: Designs a feature, writes tests for it unseen, implements it and reviews it.
goal: 'Add this feature: {{ inputs.feature }}'
parameters: { change: feature }
inputs:
  feature:
    type: text
    description: What to build, and how it should behave.
  approve_design:
    default: false
    description: Ask a person to approve the design before any code is written.

# The gate follows: it runs the checks, and has the reviewer judge the change against the design.
subtasks:
  - id: design
    agent: architect
    instructions: |
      Design this feature:

      {{ inputs.feature }}

      End with the behaviours that would show it to be complete, each one something that a test can check.

  - id: design-approval
    when: inputs.approve_design
    approval: |
      Build the feature to this design?

      {{ subtasks.design.output }}

  - id: test
    agent: tester
    depends_on: [design, design-approval]
    instructions: |
      Write tests of this feature, through the interfaces that the design names:

      {{ inputs.feature }}

      Cover each behaviour that the design lists, with its edge cases and its errors.

  - id: implement
    agent: code
    depends_on: [test]
    instructions: |
      Implement this feature as the design says:

      {{ inputs.feature }}

      Another agent has written tests for it. Make them pass by writing the feature, and keep the older tests passing.
      If the project has documents that describe what you change, bring them up to date.
