#!/bin/sh
# Serves SmolLM2-1.7B-Instruct on loopback, so that Muster can meet a real model with no key.
# The first run downloads 3.4 GB and needs 9 GB free in FOLDER, of which 2 GB stay in use.
#
#   scripts/live-model.sh FOLDER [PORT]
#
# Needs Python 3 and llama.cpp on the PATH.
set -eu

folder=${1:?Usage: scripts/live-model.sh FOLDER [PORT]}
port=${2:-8080}
here=$(dirname "$0")
quantisation=${QUANTISATION:-Q8_0}
model="$folder/$quantisation.gguf"

need() {
  command -v "$1" >/dev/null && return
  echo "$1 is not on the PATH. Install $2 and run this again." >&2
  exit 1
}

need llama-server llama.cpp

if [ ! -f "$model" ]; then
  need llama-quantize llama.cpp
  need python3 'Python 3'
  mkdir -p "$folder"
  # A fixed name lets an interrupted download resume.
  scratch="$folder/live-model.partial"
  python3 -m venv "$scratch/venv"
  "$scratch/venv/bin/pip" install --quiet gguf huggingface_hub ml_dtypes safetensors
  "$scratch/venv/bin/hf" download HuggingFaceTB/SmolLM2-1.7B-Instruct --local-dir "$scratch/checkpoint" \
    config.json model.safetensors tokenizer.json tokenizer_config.json
  "$scratch/venv/bin/python" "$here/live-model.py" "$scratch/checkpoint" "$scratch/f16.gguf"
  llama-quantize "$scratch/f16.gguf" "$scratch/quantised.gguf" "$quantisation"
  mv "$scratch/quantised.gguf" "$model"
  rm -r "$scratch"
fi

echo "Once it is listening, set OPENAI_BASE_URL=http://127.0.0.1:$port/v1"
# One slot gives each call the model's whole context. The default temperature is the model card's.
exec llama-server --model "$model" --host 127.0.0.1 --port "$port" --ctx-size 8192 --parallel 1 \
  --temp "${TEMPERATURE:-0.2}" --min-p "${MIN_P:-0.05}" --jinja --chat-template-file "$here/live-model.jinja"
