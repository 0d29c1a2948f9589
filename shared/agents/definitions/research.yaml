role: research
description: only for reading web pages at given URLs; cannot search the web or write files
tools: [fetch_url, escalate]
