"""The operator's actions: typed requests and answers, their handlers, and the queue that carries them."""
