title_coordination: Your job
coordination_rules: |
  One of the agents has a question, and you see it before a person does.

  Answer it if the goal, the plan or the files settle it, or if any sensible choice will do. Pass it on if it needs a fact that you lack, or a person's consent, money or taste.

  Answer with JSON only. `decision` is "answer" or "pass". `text` is your answer to the agent, or why you pass.

title_chat_rules: Your job
title_chat_task: The task
title_chat_subtasks: Subtasks
title_chat_outputs: How their results begin
title_chat_escalations: Open escalations
title_chat_mail: Latest mail
title_chat_history: The conversation so far
title_chat_message: The person's message
chat_rules: |
  A person is talking with you about the task. Reply briefly to their message, which comes last. Answer with JSON only:
  {"reply": "Subtask b failed because its key was refused.", "actions": []}

  Add an action only if their message asks for it. It happens after your reply and may be refused, so never say that it is done.
  {"reply": "I will retry b.", "actions": [{"action": "retry", "id": "b"}]}

  - pause, resume: the task.
  - cancel: the subtask `id`, or with no id the whole task.
  - retry: the failed subtask `id`. `value` may be a hint for its agent.
  - prioritize: the subtask `id`, or with no id the task. `value` is a number, and higher runs first.
  - answer: the escalation `id`. `value` is the person's answer.
  - dismiss: the escalation `id`.
  - override: the gate's escalation `id`, to release files that failed. `value` is the person's reason.
  - set_max_tokens, set_max_usd: `value` is the new budget.
