about: HotpotQA distractor questions over their pooled passages (Yang et al. 2018, CC BY-SA 4.0).
loader: wikiskill.suites.hotpotqa:hotpotqa
download:
  hotpot_dev_distractor_v1.json: http://curtis.ml.cmu.edu/datasets/hotpot/hotpot_dev_distractor_v1.json
mirror:
  hotpot_dev_distractor.parquet: https://huggingface.co/datasets/hotpotqa/hotpot_qa/resolve/main/distractor/validation-00000-of-00001.parquet
get: Get hotpot_dev_distractor_v1.json from hotpotqa.github.io.
settings:
  instruction: Answer the question.
  environment: search
  grader: f1
  max_steps: 10
