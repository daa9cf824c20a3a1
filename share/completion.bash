# Bash completion for rbt and its links. It reads commands, options and choices from --help.
_rbt() {
  local command=("$1") word=$2 previous=$3 words=
  if [[ ${1##*/} == rbt ]] && ((COMP_CWORD > 1)); then
    command+=("${COMP_WORDS[1]}")
  fi
  local help
  help=$("${command[@]}" --help 2>/dev/null)
  if [[ ${1##*/} == rbt ]] && ((COMP_CWORD == 1)); then
    words=$(sed -nE 's/^  ([a-z]+)  +[A-Z].*/\1/p' <<<"$help")
  elif [[ $word == -* ]]; then
    words=$(sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p' <<<"$help")
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    words=$(sed -nE "s/^ +$previous ([a-z]+\|[a-z|]+).*/\1/p" <<<"$help" | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _rbt rbt rbt-instrument rbt-gen rbt-report
