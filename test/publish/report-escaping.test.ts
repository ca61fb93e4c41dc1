import assert from 'node:assert/strict';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { SaxesParser } from 'saxes';
import { writeReport } from '../../src/publish/report/write.js';
import { editFile, readFiles } from '../support/files.js';
import { replace, reworded, Scenario } from '../support/scenario.js';

const MARKUP = '<blink a="b">[x](y) *z* | \\input{w} $&_%# @all';
const FORMULA = '=1+1';

describe('names that begin with = or hold markup', () => {
  let files;
  before(async () => {
    const scenario = new Scenario({ id: `${FORMULA}<blink>`, instruction: `Warn of bad input, ${MARKUP}.\n` })
      .trial(`${FORMULA} a`, reworded, { model: FORMULA })
      .trial('b <blink>', {}, { model: MARKUP })
      .trial('c', {}, { model: '[4cm]\u001b[31m\u0000\uffff\n# heading' })
      .finding('wording', {
        title: `${FORMULA} ${MARKUP}`,
        explanation: `- ${MARKUP}\n\n1. ${MARKUP}\n\n    indented\n\n---`,
        instruction_quote: MARKUP,
        steps: [replace('/invalid/', '/\\S/ /*\n```\n</pre><blink> */')],
      });
    editFile(scenario.paths.settings, (text) => `title = ${JSON.stringify(`</title>${MARKUP}`)}\n${text}`);
    scenario.set('report', `cited = [{ system = "*", score = 1, source = ${JSON.stringify(MARKUP)} }]`);
    await scenario.tag(`${FORMULA} a`, 'defect');
    await scenario.rerun();
    const { scores } = await scenario.use(writeReport);
    assert.equal(scores.changed.length, 1);
    files = readFiles(scenario.paths.reports);
  });

  const own = (ending: string) =>
    Object.entries<string>(files).filter(([name]) => path.extname(name) === ending && !/^(bundle|issues)/.test(name));

  it('stay text in every CSV file', () => {
    const cells = own('.csv').flatMap(([, text]) => parse(text).flat());
    assert.deepEqual(
      cells.filter((cell) => /^[=+@-]/.test(cell) && Number.isNaN(Number(cell))),
      [],
    );
    assert.ok(cells.includes(`'${FORMULA} (toy-agent)`) && cells.includes(`${MARKUP} (toy-agent)`));
  });

  it('stay text in the page', () => {
    assert.doesNotMatch(files['report.html'], /<blink|\p{Cc}(?<![\n\t])/u);
    const decoded = files['report.html'].replace(/&#(\d+);/g, (_entity, code) => String.fromCharCode(code));
    assert.ok(
      decoded.includes(`<td>${MARKUP} (toy-agent)</td>`) && decoded.includes(`<blockquote>${MARKUP}</blockquote>`),
    );
  });

  it('stay text in every chart, which is well-formed XML', () => {
    assert.equal(own('.svg').length, 3);
    for (const [, svg] of own('.svg')) {
      const [parser, texts] = [new SaxesParser(), []];
      parser.on('opentag', ({ name }) => assert.match(name, /^(svg|title|rect|text|line|circle|path)$/));
      parser.on('text', (text) => texts.push(text));
      parser.write(svg).close();
      assert.ok(texts.includes(`${MARKUP} (toy-agent)`));
    }
  });

  it('stay text in Markdown, and cannot close a code block', () => {
    assert.match(files['report.md'], /^````diff\n[^`]*\+```\n[^`]*\n````$/m);
    const prose = files['report.md']
      .replace(/^(`{3,})\w+\n[\s\S]*?\n\1$/gm, '')
      .replace(/^!\[.*\]\(charts\/.*\)$/gm, '');
    assert.doesNotMatch(prose.replace(/\\./g, '~'), /<|\[|\*z|@all|^(# heading|1\. |---| {4})/m);
    assert.ok(prose.includes('\n\\- \\<blink'));
  });

  it('stay text in every LaTeX table', () => {
    assert.ok(
      files['tables/scores.tex'].includes(
        '{[}x{]}(y) {*}z{*} \\textbar{} \\textbackslash{}input\\{w\\} \\$\\&\\_\\%\\#',
      ),
    );
    for (const [, text] of own('.tex')) assert.doesNotMatch(text, /\\input|^\[/m);
  });
});
