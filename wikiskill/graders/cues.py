"""The words with which a reply states, denies, doubts or explains an answer.

Each is a piece of a regular expression, in lower case. English is covered best.
"""

ANSWER = (
    r"(?:\b(?:answer|ans|respuesta|réponse|antwort|resposta|risposta|antwoord|ответ|उत्तर|cevap"
    r"|jawaban|الإجابة|الجواب)|答案|答え|回答|正解|정답|답|คำตอบ|ค\u0e4d\u0e32ตอบ)"
)
NOT_MEANT = r"(?<!(?:\b(?:not|wrong|incorrect|if|whether|doubt)|(?:not|n't) think) (?:the )?)"
FIELD = (
    r"\b(?:label|category|class|classification|intent|sentiment|verdict|choice|option|result"
    r"|output|prediction|conclusion|decision|solution)"
)
IS = (
    r"(?:(?:is|was|would be|should be|must be|will be|es|est|ist|lautet|é|è)\b"
    r"|是|为|為|は|은|는|คือ)"
)
BECAUSE = (
    r"(?:\b(?:because|since|as|given|due to|although|though|even though|despite|which"
    r"|porque|parce que|car|weil|потому что|क्योंकि)\b|因为|เพราะ)"
)
THEREFORE = r"(?:\b(?:so|therefore|thus|hence|overall|in short|in conclusion)\b|所以|因此|->|=>|→)"
MAYBE = r"(?:\b(?:maybe|perhaps|possibly|alternatively|could|might|may|also|equally)\b|可能|也许)"
OR = (
    r"(?:\b(?:or|vs|versus|oder|ou|o|или|या|أو|veya|atau)\b"
    r"|或者|或|还是|または|か|또는|이나|หรือ|[/|])"
)
AND = r"(?:\b(?:and|und|et|y|и|और)\b|和|と|และ|&)"
NOT = (
    r"(?:\b(?:not|no|non|never|neither|nor|cannot|isnt|rather than|instead of|other than|unlike"
    r"|except|anything but|nothing to do with|doubt|unlikely|hardly|rules? out"
    r"|nicht|keine?|pas|não|не"
    r"|ليس|bukan)\b|n't|不是|并非|不|非|ไม่ใช่|ไม่)"
)
NOT_AFTER = (
    r"(?:(?:is|was|would be|seems) (?:wrong|incorrect|unlikely|ruled out)\b"
    r"|(?:is|was)(?: not|n't) (?:it\b|(?:the |a )?(?:right|correct|answer|label|category|fit))"
    r"|(?:does|would)(?: not|n't) (?:apply|fit)|\? ?(?:no|nope|not really)(?:[.,!]|$)"
    r"|ではな|ではあり|じゃな|नहीं|[이가]? ?아[니닙닌]|değil)"
)
REFUSAL = (
    r"\b(?:(?:can ?not|can't|unable to|impossible to|hard to|do not|don't|no way (?:to|of)) "
    r"(?:really |be )?(?:tell|say|know|knowing|determined?|decide|answer|classify|choose"
    r"|help|assist|assign)"
    r"|not sure|unsure|no idea|not enough information)\b"
)
CORRECTION = (
    r"\b(?:actually|wait|correction|on second thoughts?|i meant?|make that|scratch that|sorry)\b"
)
# Words that may stand between a cue and its answer without changing what is said.
FILLER = (
    r"(?:a|an|the|it|it's|its|this|that|that's|is|be|i|i'd|would|say|think|believe|about|really"
    r"|clearly|definitely|probably|most|likely|just|simply|indeed|then|therefore|actually|exactly"
    r"|approximately|roughly|around|equal|to|as|under|related|option|choice|letter|label"
    r"|category|answer|classify|classified|call|consider|considered|look|looks|seem|seems|like"
    r"|belong|belongs|fall|falls|should|must|very|quite|es|est|ist)\b"
)
