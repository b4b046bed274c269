about: Dictated English and its written form, from the test cases of NVIDIA's NeMo-text-processing (Apache-2.0).
loader: wikiskill.suites.itn:itn
options:
  kinds: [cardinal, date, decimal, electronic, measure, money, ordinal, telephone, time, whitelist, word]
  sizes: {train: 40, validation: 30, test: 100}
download:
  test_cases_cardinal.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_cardinal.txt
  test_cases_date.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_date.txt
  test_cases_decimal.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_decimal.txt
  test_cases_electronic.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_electronic.txt
  test_cases_measure.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_measure.txt
  test_cases_money.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_money.txt
  test_cases_ordinal.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_ordinal.txt
  test_cases_telephone.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_telephone.txt
  test_cases_time.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_time.txt
  test_cases_whitelist.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_whitelist.txt
  test_cases_word.txt: https://raw.githubusercontent.com/NVIDIA/NeMo-text-processing/1f1263579fe57ba7ed783cad3dddee710fcc5064/tests/nemo_text_processing/en/data_inverse_text_normalization/test_cases_word.txt
get: Get tests/nemo_text_processing/en/data_inverse_text_normalization/ from github.com/NVIDIA/NeMo-text-processing.
settings:
  instruction: Convert the dictated text to its written form.
  grader: exact
  model: {spec: 'local:HuggingFaceTB/SmolLM3-3B', max_tokens: 48}
  # Named, or it would inherit the agent's 48 tokens.
  optimizer: local:HuggingFaceTB/SmolLM3-3B
