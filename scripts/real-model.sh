#!/usr/bin/env bash
# Serves a small real model on loopback, to try magpie-tui with no key: Ollama from conda-forge, with SmolLM2.
#
#   scripts/real-model.sh FOLDER [PORT]
#
# Needs micromamba, Python 3 and about 6 GB in FOLDER, which is reused. The model is slow and too weak to review
# code. It shows that a real stream renders, and that a bad answer ends as a named failure. Ctrl-C stops the server.
set -euo pipefail
mkdir -p "${1:?usage: $0 FOLDER [PORT]}/home"
cd "$1"
address=127.0.0.1:${2:-18434}

[ -x env/bin/ollama ] || micromamba create --yes --prefix ./env --channel conda-forge 'ollama=0.24.0=cpu*'
ollama=(env -i HOME="$PWD/home" OLLAMA_NO_CLOUD=1 OLLAMA_HOST="$address" "$PWD/env/bin/ollama")
"${ollama[@]}" serve >server.log 2>&1 &
server=$!
trap 'kill "$server"' EXIT
until "${ollama[@]}" list >/dev/null 2>&1; do
  kill -0 "$server" || { cat server.log; exit 1; }
  sleep 0.5
done

if ! "${ollama[@]}" show smollm2 >/dev/null 2>&1; then
  python3 -m venv venv
  venv/bin/pip install --quiet huggingface_hub
  venv/bin/hf download HuggingFaceTB/SmolLM2-1.7B-Instruct --local-dir weights --exclude 'onnx/*' --exclude 'runs/*'
  # The model's own chat template has no tools, and Ollama's default context would cut a prompt without saying so.
  cat >Modelfile <<'END'
FROM ./weights
PARAMETER stop <|im_end|>
PARAMETER num_ctx 8192
PARAMETER num_predict 150
PARAMETER num_thread 1
TEMPLATE """<|im_start|>system
{{ .System }}{{ if .Tools }}
You have access to the following tools:
<tools>{{ .Tools }}</tools>
To call tools, reply only with: <tool_call>[{"name": "tool_name", "arguments": {"key": "value"}}]</tool_call>{{ end }}<|im_end|>
{{ range .Messages }}{{ if ne .Role "system" }}<|im_start|>{{ if eq .Role "assistant" }}assistant{{ else }}user{{ end }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>[{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}]</tool_call>{{ end }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
"""
END
  "${ollama[@]}" create smollm2 --quantize q4_K_M --file Modelfile
fi

printf '[defaults]\nidle_timeout = 600 # a CPU reads a prompt for minutes before it writes\n' >config.toml
echo "Ready. In a repository, with a tiny change:"
echo "  magpie-tui review --config '$PWD/config.toml' --model smollm2 --base-url http://$address/v1 --depth quick"
wait "$server"
