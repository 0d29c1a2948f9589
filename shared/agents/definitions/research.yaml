role: research
description: only for reading web pages; cannot see or write files
skills: [research]
tools: [search_web, fetch_url, send_message, escalate]
in_a_team: [ask, decline]
cites_sources: true
