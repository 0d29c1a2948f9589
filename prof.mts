import { simulate } from './test/simulation/simulate.ts';
import { PLANTED_FAULTS } from './test/simulation/plants.ts';
const cpu=()=>process.cpuUsage().user/1000;
const first=new Map(); const costs=[];
for (let s=1;s<=200;s++){const b=cpu();const r=await simulate(s);costs.push([Math.round(cpu()-b),s]); if(r.violations.length) console.log(s,r.violations[0]); for(const o of r.occurred) if(!first.has(o)) first.set(o,s)}
console.log([...first].filter(x=>x[1]>50).join('\n')); costs.sort((a,b)=>b[0]-a[0]); console.log('total',costs.reduce((a,c)=>a+c[0],0),'median',costs[100],costs.slice(0,10).join(' | '), first.has('escalation: lock'));
for (const f of PLANTED_FAULTS){const b=cpu();let s=1;for(;s<=120;s++){if((await simulate(s,{plant:f.plant})).violations.some(v=>v.rule===f.rule))break; if(cpu()-b>12000)break} console.log(s,Math.round(cpu()-b),f.name)}
