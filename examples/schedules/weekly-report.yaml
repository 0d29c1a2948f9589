description: A report each Monday, on the week before.
cron: '0 9 * * MON'
time_zone: Europe/Paris
workflow: research-report
inputs:
  topic: |
    What changed in Node.js from {{ firing.from_date }} to {{ firing.to_date }}?

    Leave out what the last report said, if there was one:

    {{ previous.output }}
  sources: [https://nodejs.org/en/blog]
budget:
  max_tokens: 500000
