role: analysis
description: answers questions, reasons, compares and summarises, in text; cannot write files
tools: [read_file, search_files, escalate]
