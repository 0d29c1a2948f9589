role: planner
max_output_tokens: 4096
