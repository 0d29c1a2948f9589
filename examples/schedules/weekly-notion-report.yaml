description: A report each Monday on the week before, as a page in Notion.
cron: '0 9 * * MON'
time_zone: Europe/Paris
workflow: research-report
inputs:
  topic: |
    What changed in Node.js from {{ firing.from_date }} to {{ firing.to_date }}?

    Leave out what the last report said, if there was one:

    {{ previous.output }}
publish:
  - to: notion
    options:
      title: 'Node.js, {{ firing.from_date }} to {{ firing.to_date }}'
      template: |
        {{ content }}

        ---

        *Written by Muster for the schedule {{ task.schedule }}, as {{ task.id }}.*
budget:
  max_tokens: 500000
