description: Sorts each new ticket.
on:
  types: [outside.ticket.opened]
max_per_hour: 60
goal: |
  Say whether this ticket is a bug, a request or a question, and what to ask its author next.

  {{ event.data.title }}

  {{ event.data.body }}
budget:
  max_tokens: 50000
  on_exhausted: abort
