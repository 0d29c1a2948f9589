role: analysis
description: only for a large change; writes the design that the subtasks which depend on it follow
skills: [design]
seldom_needed: true
tools: [read_file, list_files, search_files, send_message, escalate]
in_a_team: [ask, decline, read_context, write_context]
max_turns: 40
keeps_behaviour: true
shares_output: true
