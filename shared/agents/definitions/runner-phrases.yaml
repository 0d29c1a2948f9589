# What an outside program, and the planner, are told about runners.
title_runner: Where you work
title_runner_answer: Your last answer
runner_write: >-
  The project's files are in the current folder. Read and change them with your own tools, whatever other tools are named above.
  Only files in this folder are kept. Do not commit. Nobody can answer a question, so decide for yourself. Your last message is your answer.
runner_read: >-
  The project's files, if it has any, are in the current folder. Read them with your own tools, whatever other tools are named above.
  Change nothing: only your last message is kept. Nobody can answer a question, so decide for yourself.
runner_checks: |-
  These checks are run afterwards, and must pass. Leave their tests as they are.
  {{ commands }}
runner_format: |-
  Your last message must be JSON alone, and fit this schema:
  {{ schema }}
runner_again: |-
  That was not accepted. The folder holds those of your changes that were kept. Mend this, and answer again:
  {{ problem }}
runner_agent: works through an outside program ({{ program }}) on the user's machine
runner_agent_offline: its runner is offline, so choose it only if the goal asks for it
