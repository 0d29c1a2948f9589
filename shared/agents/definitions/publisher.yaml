role: publisher
