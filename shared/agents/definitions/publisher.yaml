role: publisher
skills: [publishing]
tools: [escalate]
