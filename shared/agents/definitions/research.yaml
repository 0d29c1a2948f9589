role: research
description: only for reading web pages; cannot see or write files
skills: [research]
tools: [search_web, fetch_url, escalate]
cites_sources: true
