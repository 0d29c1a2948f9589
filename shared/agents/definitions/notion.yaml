role: publisher
skills: [notion]
tools: [notion__*, escalate]
# These values go to Notion at once, with no review, so a person sees them first.
permissions:
  - { effect: ask, tools: [notion__update_*] }
