"""The stages of a chat model, to which the outline says that each lesson supplies something."""

from typing import NamedTuple


class Stage(NamedTuple):
    name: str
    job: str


ANSWERING = {
    "text": Stage("Text", "One word after another, each given those before."),
    "tokens": Stage("Tokens", "Text is cut into pieces, and numbered."),
    "embeddings": Stage("Embeddings", "Each token becomes a vector, in a batch of arrays."),
    "attention": Stage(
        "Attention, in every block", "Each token fetches what it needs from earlier ones."
    ),
    "feed_forward": Stage("Feed-forward, in every block", "Each token works on what it fetched."),
    "stack": Stage("The stack of blocks", "Both steps, dozens of times over."),
    "softmax": Stage("Softmax", "The last vector gives every token a probability."),
    "sampling": Stage("Sampling", "One token is drawn and joins the text. Then round again."),
}
LEARNING = {
    "loss": Stage(
        "Pre-training: the loss", "Be less surprised by the next token of ordinary text."
    ),
    "steps": Stage(
        "Pre-training: the steps", "Every weight moves a little downhill, batch after batch."
    ),
    "fine_tuning": Stage("Fine-tuning", "Imitate responses that people wrote."),
    "reward_model": Stage("The reward model", "Predict which response a person would choose."),
    "ppo": Stage("PPO", "Earn more reward, without straying far."),
    "evaluation": Stage("Evaluation", "Find out whether any of it worked."),
}
