role: research
description: reads web pages whose addresses are known, and reports what they say
tools: [fetch_url, escalate]
