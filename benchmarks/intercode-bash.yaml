about: InterCode Bash, small jobs on a file system (Yang et al. 2023, MIT licence).
loader: wikiskill.suites.intercode:load
options: {kind: bash, files: "nl2bash_fs_*.json"}
get: Clone github.com/princeton-nlp/intercode.
settings:
  instruction: Do what is asked with shell commands. If it asks for output, answer with that output alone.
  environment: folder
  max_steps: 10
