# What `muster learn` says. The number keeps a group's prompts apart, so that no gateway answers them from a cache.

experience_attempt: Do what the goal asks. This is attempt {{ number }}.
experience_comparison: Learn from the attempts at a problem.
experience_question: What did the failed attempts get wrong, and what one short sentence of advice, in words and not in code, would help on any problem? Reply with the JSON.
