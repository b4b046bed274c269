about: InterCode CTF, puzzles that hide a flag in a few files (Yang et al. 2023, MIT licence).
loader: wikiskill.suites.intercode:load
options: {kind: ctf, files: "ic_ctf.json"}
get: Clone github.com/princeton-nlp/intercode.
settings:
  instruction: Find the flag, and answer with the flag alone.
  environment: folder
  max_steps: 30
