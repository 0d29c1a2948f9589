role: analysis
description: for any answer in text, such as questions, comparisons and translations; reads the files, but cannot write them
skills: [analysis, writing, translation]
tools: [read_file, list_files, search_files, send_message, escalate]
in_a_team: [delegate, ask, wait_for_mail, decline, read_context, write_context]
