role: reviewer
skills: [review]
tools: [read_file, list_files, search_files]
