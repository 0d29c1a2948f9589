role: publisher
tools: [escalate]
