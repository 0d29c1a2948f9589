role: research
description: only for reading web pages at given URLs; cannot search the web, or see or write files
tools: [fetch_url, escalate]
