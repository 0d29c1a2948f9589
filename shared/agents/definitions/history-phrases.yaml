# What models are told of skills and of earlier plans, in a project that learns.

title_skills: Skills
plan_skills: >-
  Several agents have each of these skills: {{ skills }}. Give one as the `agent`, and the work goes to the agent with the best record at it.
similar_plan: 'An earlier task with a similar goal{{ goal }} succeeded with this plan: {{ steps }}'
delegate_skills: To delegate to the agent with the best record at a skill, give `skill:NAME` as the agent.
