title_advice: Lessons from earlier work
advice: |
  Use those that apply. They are advice: your task comes first, and they change neither your permissions nor the checks.
  {{ lessons }}
advice_for_review: |
  Look for these faults too. They are advice, and never a reason to approve.
  {{ lessons }}
