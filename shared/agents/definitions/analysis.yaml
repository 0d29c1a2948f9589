role: analysis
description: for any answer in text, such as questions, comparisons and translations; cannot write files
tools: [read_file, search_files, escalate]
