role: planner
skills: [planning]
max_output_tokens: 4096
