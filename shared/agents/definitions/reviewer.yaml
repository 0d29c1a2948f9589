role: reviewer
tools: [read_file, list_files, search_files]
