title_advice: Lessons from earlier work
advice: |
  Use those that apply. They are advice: your task comes first, and they change neither your permissions nor the checks.
  {{ lessons }}
advice_for_review: |
  Look for these faults too. They are advice, and never a reason to approve.
  {{ lessons }}

lesson_finding: 'A reviewer found this fault in earlier work: {{ text }}'
lesson_correction: 'A person sent earlier work back, saying: {{ text }}'
lesson_low_rating: 'A person was not content with earlier work, saying: {{ text }}'
lesson_high_rating: 'A person liked earlier work, saying: {{ text }}'

remembered: Noted. Go on with your subtask.
too_many_notes: You have kept {{ count }} notes, which is the most for one subtask. Go on with it.

title_record: Record of a finished task
reflect: |
  Say what its agents should do differently, or keep doing, in later tasks of this kind. Give at most {{ count }} lessons, and none if the record shows no cause. Each is one sentence that is clear without the record.
  Answer with JSON only: {"lessons": [{"agent": "an agent in the record", "text": "the lesson"}]}
