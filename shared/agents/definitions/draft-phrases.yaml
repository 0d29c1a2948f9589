# What is said to a model that writes by drafts.

draft_prompt: You are an expert programmer. Reply with code only. Put the path of each file above its fenced code block, and give all of the file. Do not explain.
draft_failed: |
  The last draft failed:
  {{ failure }}
draft_empty: It changed no file. Give a path, and then a fenced code block.
draft_saved: 'Files written: {{ paths }}'
draft_review: The checks passed. Approve, unless you can name an input for which the code is wrong.
