package sequence_test

import (
	"testing"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
)

func move(t *testing.T, s *store.Store, floor int64) {
	t.Helper()
	err := s.WriteSequences(t.Context(), func(tx sequence.Tx) error {
		sequence.Move(tx, "orders", floor, 0)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// The allocators here follow no feed, like nodes that have yet to hear of the move.
func TestMovingVoidsWhatIsHandedBack(t *testing.T) {
	storetest.Run(t, func(t *testing.T, d *storetest.Database) {
		s := d.Open(t)
		define(t, s, 1, 100)
		early, late := sequence.NewAllocator(s), sequence.NewAllocator(s)
		take(t, early, 1)
		take(t, late, 1)
		stop(t, early)
		move(t, s, 150)
		stop(t, late)
		requireDense(t, take(t, sequence.NewAllocator(s), 200), 150)
	})
}

func TestSpendingPassesOverAnImportedID(t *testing.T) {
	storetest.Run(t, func(t *testing.T, d *storetest.Database) {
		s := d.Open(t)
		define(t, s, 1, 100)
		deaf := sequence.NewAllocator(s)
		take(t, deaf, 1)
		add := func(id int64, role account.Role) error {
			return s.WriteAccounts(t.Context(), func(account.Prefetch) {}, func(tx account.Tx) error {
				return account.Add(tx, account.Account{ID: id, Role: role}, 0)
			})
		}
		move(t, s, 30)
		if err := add(2, account.Visitor); err != nil {
			t.Fatal(err)
		}
		err := deaf.Spend(t.Context(), "orders", func(id int64) (bool, error) { return true, add(id, account.Member) })
		stored, _ := s.AccountsAfter(t.Context(), 0, 10)
		if err != nil || len(stored) != 2 || stored[0].Role != account.Visitor || stored[1].ID != 30 {
			t.Errorf("the accounts are %+v, after %v", stored, err)
		}
	})
}

func TestOtherNodesHearOfAMove(t *testing.T) {
	storetest.RunShared(t, func(t *testing.T, d *storetest.Database) {
		here, there := d.Open(t), d.Open(t)
		define(t, here, 1, 100)
		a := sequence.NewAllocator(there)
		there.Subscribe(a)
		take(t, a, 1)
		move(t, here, 60)
		if err := there.CatchUp()(); err != nil {
			t.Fatal(err)
		}
		requireDense(t, take(t, a, 5), 60)
	})
}
