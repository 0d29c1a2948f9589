description: Surveys some code, improves it without changing what it does, and reviews the change.
goal: 'Refactor {{ inputs.target }}, with no change in behaviour. The aim: {{ inputs.aim }}'
parameters: { change: refactor }
inputs:
  target:
    description: The file, folder or function to improve.
  aim:
    type: text
    default: less duplication and complexity, and no dead code
    description: What should be better afterwards.

# The gate follows: the checks must still pass, with every test as it was.
subtasks:
  - id: survey
    agent: architect
    instructions: |
      Plan a refactoring of {{ inputs.target }}. The aim: {{ inputs.aim }}

      Read the code, its callers and its tests. List the steps in order, each small enough to leave the tests passing.
      Then list what must not change: public names, results, errors and side effects. Mark any behaviour that no test
      covers, since a slip there would go unseen.

  - id: refactor
    agent: refactor
    depends_on: [survey]
    instructions: |
      Refactor {{ inputs.target }} as the design says. The aim: {{ inputs.aim }}

      Leave out any step that would change behaviour, and say which you left out and why.
