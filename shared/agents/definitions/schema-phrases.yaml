# What models are told of agents' skills and schemas.

agent_skills: 'its skills: {{ skills }}'
agent_input: 'its instructions must be a JSON object, written as a string, that fits {{ schema }}'
title_output: The form of your final answer
output_schema: |
  Answer with one JSON object that fits this JSON Schema, and nothing else.

  {{ schema }}
