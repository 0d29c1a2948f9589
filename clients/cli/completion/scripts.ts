/** Each script only asks `muster __complete`, so none goes stale. It falls back to file names if there is no answer. */
export const SCRIPTS = {
  bash: `# Completion for muster. In ~/.bashrc: source <(muster completion bash)
_muster() {
  local value rest
  COMPREPLY=()
  while IFS=$'\\t' read -r value rest; do
    COMPREPLY+=("$value")
  done < <(muster __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _muster muster`,

  zsh: `#compdef muster
# Completion for muster. In ~/.zshrc, after compinit: source <(muster completion zsh)
_muster() {
  local -a offers
  offers=(\${(f)"$(muster __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  offers=("\${(@)offers/$'\\t'/:}")
  if (( $#offers )); then _describe -V muster offers; else _files; fi
}
if [[ $funcstack[1] == _muster ]]; then _muster "$@"; else compdef _muster muster; fi`,

  fish: `# Completion for muster. In ~/.config/fish/config.fish: muster completion fish | source
function __muster_offers
    set -l word (commandline -ct)
    set -l offers (muster __complete -- (commandline -opc)[2..] "$word" 2>/dev/null)
    if set -q offers[1]
        printf '%s\\n' $offers
    else
        __fish_complete_path "$word"
    end
end
complete -c muster -f -k -a '(__muster_offers)'`,
};

export type Shell = keyof typeof SCRIPTS;
