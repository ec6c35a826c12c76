from types import SimpleNamespace

T = SimpleNamespace(
    nc=1, under=0.0, fade=0.9, pin=1.0, tau=0.1, lit=0.0, floor=0.05, pfloor=0.2, fnrate=0.2, cen=1.0, vec=1, nt=1.0,
    sv=1, st=0.5, se=3, anchor=0.35, ap=0.7, an=0.6, gs=0.3, temp=0.2, pri=0.2, pn=0.5, wh=5,
    w0=0.1, sh=1.2, shp=0.5, firm=10, firm2=10, size=2.0, sharp=2.0, sfirm=20, cpow=1.0, nmid=0.5, z=0.5, ecue=1.5,
    fv=1, fm=3, fe=8, fs=1.5, fc=1, fq=0, fp=1, gv=1, ge=1, gst=2, gc=0.5, gp=3, lam1=0.03, mid=0.3, oq=0.15,
    harden=2.0, gt=0.3, gpow=1, bal=0.5, hv=1, hm=1, he=4, hs=2, hc=1.5, hq=0.3, hp=2, lam=0.02, steps=20, bias=0.01, usual=1.0,
)
