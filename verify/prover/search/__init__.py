"""The search for a proof. It may guess freely, because the kernel checks whatever it finds."""
