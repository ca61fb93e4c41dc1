import { useDeferredValue, useState } from 'react';
import { unique } from '../../../support/collections.js';
import type { TestView } from '../../evidence/tests.js';
import type { TrialEvidence } from '../../evidence/trial.js';
import { count, numeral, Pending, Scroller } from '../parts/small.js';
import { Text } from '../parts/text.js';
import { ask, useQuery } from '../state/client.js';
import { useKeys } from '../state/keys.js';
import { useSession } from '../state/session.js';
import { announce, useTags } from '../state/tags.js';
import type { Drafting } from './draft.js';
import { Diagnosis, Work } from './explanation.js';
import { SearchBox } from './search-box.js';
import { Suggestions } from './suggestions.js';
import { TestCard } from './test-card.js';

interface FailuresProps extends Drafting {
  view: TrialEvidence;
  /** Whether it is the open tab, and so has the search key. */
  open: boolean;
  /** The one whose passages are marked. */
  test?: TestView;
  setTest(test: TestView): void;
}

/** Enough to fill the screen. The others are drawn after it is shown. */
const FIRST_CARDS = 4;

export function Failures({ view, draft, change, open, test, setTest }: FailuresProps) {
  const { blind, reviewer } = useSession();
  const opinions = useTags().marks.get(view.trial)?.opinions ?? [];
  const [{ from, search }, setPage] = useState({ from: 0, search: '' });
  const paging = from > 0 || search !== '';
  const asked = useQuery('tests', paging ? { trial: view.trial, from, search } : null);
  const { tests = [], total = 0 } = paging ? (asked.value ?? {}) : { tests: view.tests, total: view.failing };
  const size = view.tests.length;
  const drawn = useDeferredValue(Number.POSITIVE_INFINITY, FIRST_CARDS);

  const step = (by: number): void => {
    const index = tests.findIndex(({ id }) => id === test?.id) + by;
    if (!tests[index]) return;
    setTest(tests[index]);
    requestAnimationFrame(() => document.querySelectorAll('.test')[index]?.scrollIntoView({ block: 'nearest' }));
  };
  const toggle = (id: string): void =>
    change({ tests: draft.tests.includes(id) ? draft.tests.filter((other) => other !== id) : [...draft.tests, id] });
  const chooseLike = ({ id }: TestView): void => {
    // Select this test before the request returns. With no test selected, a tag given meanwhile would apply to the
    // whole trial.
    change({ tests: unique([...draft.tests, id]) });
    ask('alike', { trial: view.trial, test: id }).then(
      (ids) => change(({ tests }) => (tests.includes(id) ? { tests: unique([...tests, ...ids]) } : {})),
      (error) => announce(error.message),
    );
  };
  useKeys({
    ']': () => step(1),
    '[': () => step(-1),
    x: test && (() => toggle(test.id)),
    X: test && (() => chooseLike(test)),
  });

  const ran = view.failing - view.missing;
  const counts = [ran > 0 && `${numeral(ran)} failed`, view.missing > 0 && `${numeral(view.missing)} gave no result`];
  const summary = view.testCount
    ? `Of ${count(view.testCount, 'test')}, ${counts.filter(Boolean).join(' and ') || 'none failed'}`
    : 'The archive lists no tests';
  return (
    <>
      <div className="bar">
        <h3>{summary}</h3>
        <SearchBox label="Search the tests" hotkey={open} onSearch={(words) => setPage({ from: 0, search: words })} />
        {view.failing > view.tests.length && (
          <>
            <button type="button" disabled={from === 0} onClick={() => setPage({ search, from: from - size })}>
              Earlier
            </button>
            <button
              type="button"
              disabled={from + size >= total}
              onClick={() => setPage({ search, from: from + size })}
            >
              Later
            </button>
          </>
        )}
      </div>
      <Scroller key={`${from} ${search}`} label="Failing tests" className="failures">
        {view.warnings.map((warning) => (
          <p key={warning} className="warning">
            <Text>{warning}</Text>
          </p>
        ))}
        {!paging && view.explanation && <Diagnosis {...view.explanation} />}
        {!blind && <Suggestions trial={view.trial} />}
        {!paging && view.explanation && <Work {...view.explanation} />}
        {paging && !asked.value && <Pending error={asked.error} />}
        {tests.slice(0, drawn).map((one) => (
          <TestCard
            key={one.id}
            test={one}
            current={one.id === test?.id}
            chosen={draft.tests.includes(one.id)}
            tag={opinions.findLast((opinion) => opinion.reviewer === reviewer && opinion.tests?.includes(one.id))?.tag}
            onFocus={() => setTest(one)}
            onToggle={() => toggle(one.id)}
          />
        ))}
        {total > tests.length && (
          <p className="empty">
            Tests {from + 1} to {from + tests.length} of {numeral(total)}
          </p>
        )}
      </Scroller>
    </>
  );
}
