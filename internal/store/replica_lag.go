package store

import "time"

// ReplicaState is what this process knows of a read replica.
type ReplicaState struct {
	InUse bool
	// Lag is for how long it has met none of its goals.
	Lag time.Duration
}

// ReplicaStates are in the order of Options.ReplicasURL.
func (s *Store) ReplicaStates() (states []ReplicaState) {
	for _, r := range s.replicas.all {
		state := ReplicaState{InUse: r.term.Load() != nil}
		if since := r.behindSince.Load(); since != nil {
			state.Lag = time.Since(*since)
		}
		states = append(states, state)
	}
	return states
}
