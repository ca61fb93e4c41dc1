import { useEffect, useRef, useState } from 'react';
import { Patch } from '../parts/patch.js';
import { Pending, Scroller } from '../parts/small.js';
import { useQuery } from '../state/client.js';
import { SearchBox } from './search-box.js';

const ABSENT = { submission: 'No submission was archived.', reference: 'This task has no reference solution.' };

export function SubmissionTab({ trial, of }: { trial: string; of: keyof typeof ABSENT }) {
  const { value, error } = useQuery(of, { trial });
  const [{ search, presses }, setSearch] = useState({ search: '', presses: 0 });
  const area = useRef<HTMLElement>(null);
  useEffect(() => {
    const found = search ? area.current?.querySelectorAll('.found') : undefined;
    if (found?.length) [...found].at(presses % found.length)?.scrollIntoView({ block: 'center' });
  }, [search, presses]);
  if (!value) return <Pending error={error} />;
  if (!value.text) return <p className="empty">{value.text === '' ? `The ${of} is empty.` : ABSENT[of]}</p>;
  return (
    <>
      <div className="bar">
        <SearchBox
          label={`Search the ${of}`}
          onSearch={(words, back) =>
            setSearch({ search: words, presses: words === search ? presses + (back ? -1 : 1) : 0 })
          }
        />
      </div>
      <Scroller label={`The ${of}`} ref={area}>
        <Patch patch={value.text} search={search} />
      </Scroller>
    </>
  );
}
