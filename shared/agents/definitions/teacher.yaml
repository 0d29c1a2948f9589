role: analysis
max_output_tokens: 1024
max_turns: 3
timeout_seconds: 600
